"""A local file's type. `mimetypes` answers by the Python version and the system's settings."""

from pathlib import PurePath

# Documents that are not listed, such as .md, .rst and .docx, are told by their name and bytes.
_SUFFIXES = {
    "text/html": "html htm",
    "application/xhtml+xml": "xhtml",
    "text/plain": "txt bat c h ksh pl srt",
    "text/csv": "csv",
    "text/tab-separated-values": "tsv",
    "application/pdf": "pdf",
    "text/xml": "xml",
    "application/xml": "rdf wsdl xsl",
    "text/css": "css",
    "text/javascript": "js mjs",
    "application/json": "json",
    "application/manifest+json": "webmanifest",
    "application/wasm": "wasm",
    "text/vtt": "vtt",
    "text/x-python": "py",
    "text/x-sgml": "sgm sgml",
    "text/x-vcard": "vcf",
    "message/rfc822": "eml mht mhtml",
    "application/x-sh": "sh csh",
    "application/x-tcl": "tcl",
    "application/x-tex": "tex latex",
    "application/x-texinfo": "texi texinfo",
    "application/x-troff": "man me ms roff t tr",
    "application/postscript": "ps eps ai",
    "application/rtf": "rtf",
    "application/msword": "doc dot",
    "application/vnd.ms-excel": "xls",
    "application/vnd.ms-powerpoint": "ppt pps pot",
    "application/gzip": "gz tgz svgz",
    "application/zip": "zip",
    "application/x-tar": "tar",
    "application/x-bzip2": "bz2 tbz2",
    "application/x-xz": "xz txz",
    "application/octet-stream": "7z a bin br deb dll dmg exe h5 hdf iso nc o obj pyc rar rpm so z",
    "image/jpeg": "jpg jpeg jpe",
    "image/svg+xml": "svg",
    "image/tiff": "tif tiff",
    "image/vnd.microsoft.icon": "ico",
    "image/x-portable-anymap": "pbm pgm pnm ppm",
    "image/x-xbitmap": "xbm",
    "image/x-xpixmap": "xpm",
    **{f"image/{name}": name for name in ("avif", "bmp", "gif", "heic", "heif", "png", "webp")},
    **{f"font/{name}": name for name in ("otf", "ttf", "woff", "woff2")},
    "audio/mpeg": "mp3 mp2",
    **{f"audio/{name}": name for name in ("aac", "aiff", "flac", "ogg", "opus", "wav")},
    "video/mpeg": "mpg mpeg",
    "video/quicktime": "mov qt",
    "video/x-matroska": "mkv",
    "video/x-msvideo": "avi",
    **{f"video/{name}": name for name in ("mp4", "webm")},
}
_TYPES = {f".{suffix}": media for media, names in _SUFFIXES.items() for suffix in names.split()}


def type_of_file(path: PurePath) -> str | None:
    return _TYPES.get(path.suffix.lower())
