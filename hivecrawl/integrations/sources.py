"""A project or a library, as a mapping of each source's name to its Project."""

import os
from collections.abc import Mapping
from os import PathLike
from pathlib import Path

from hivecrawl.api.project import Project
from hivecrawl.core.errors import OptionError
from hivecrawl.library.folder import OWN_FOLDER, Library
from hivecrawl.store.folder import STORE_FILE
from hivecrawl.store.opening import DATABASE_VARIABLE

# A project, the folder of a project or of a library, or projects by name.
Sources = Project | str | PathLike[str] | Mapping[str, Project]


def projects_of(sources: Sources) -> Mapping[str, Project]:
    """A project that is given alone has the empty name."""
    if isinstance(sources, Project):
        return {"": sources}
    if isinstance(sources, Mapping):
        for name, project in sources.items():
            if not isinstance(project, Project):
                raise OptionError(f"the source {name!r} must be a Project, as in Project(FOLDER)")
        return sources
    folder = Path(sources).expanduser()
    if os.environ.get(DATABASE_VARIABLE):
        raise OptionError(
            f"{DATABASE_VARIABLE} is set, so {folder} would be read as a crawl in that database;"
            f" unset it, or give Project({str(sources)!r})"
        )
    return {"": Project(folder)} if (folder / STORE_FILE).is_file() else library_projects(folder)


def library_projects(folder: Path) -> dict[str, Project]:
    """A mistyped folder is refused, since it would pass for a library whose sources are gone."""
    if not (folder / OWN_FOLDER).is_dir():
        raise OptionError(f"{folder} is neither a project nor a library")
    return {name: Project(path) for name, path in Library(folder).projects().items()}
