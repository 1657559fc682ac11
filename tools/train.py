"""Train the content selector on the fold-*.jsonl.xz files of a data folder, and on manuals."""

import argparse
from pathlib import Path

from training.examples import examples_of, read_folds
from training.fit import fit
from training.manuals import manual_examples

SHIPPED = Path(__file__).parent.parent / "hivecrawl/extraction/html/select/model.npz"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--output", type=Path, default=SHIPPED)
    args = parser.parse_args()
    examples = manual_examples()
    examples += [example for pages in read_folds(args.data) for example in examples_of(pages)]
    size = args.output.write_bytes(fit(examples).to_bytes())
    print(f"{args.output}: {size:,} bytes, from {len(examples):,} pages")


if __name__ == "__main__":
    main()
