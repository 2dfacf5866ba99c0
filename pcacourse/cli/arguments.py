"""Arguments that several commands share."""

from argparse import SUPPRESS, ArgumentParser, Namespace, _SubParsersAction
from collections.abc import Callable
from pathlib import Path

type Subparsers = _SubParsersAction[ArgumentParser]


def parse_path(text: str) -> Path:
    return Path(text).expanduser()


def add_command(
    subparsers: Subparsers, name: str, run: Callable[[Namespace], int | None], summary: str
) -> ArgumentParser:
    parser = subparsers.add_parser(name, help=summary, description=summary)
    parser.set_defaults(run=run)
    add_verbose_option(parser)
    return parser


def add_verbose_option(parser: ArgumentParser) -> None:
    summary = "log each step, and show tracebacks"
    parser.add_argument("-v", "--verbose", action="store_true", default=SUPPRESS, help=summary)


def add_path_argument(parser: ArgumentParser, metavar: str, default: Path | str) -> None:
    summary = "default: %(default)s"
    parser.add_argument(
        "path", nargs="?", type=parse_path, default=default, metavar=metavar, help=summary
    )


def add_class_option(parser: ArgumentParser, summary: str, *, required: bool = False) -> None:
    parser.add_argument(
        "--class",
        dest="class_path",
        type=parse_path,
        metavar="DIR",
        required=required,
        help=summary,
    )


def add_lesson_option(parser: ArgumentParser, summary: str) -> None:
    parser.add_argument(
        "--lesson",
        dest="lessons",
        action="extend",
        nargs="+",
        default=[],
        metavar="N",
        help=summary,
    )


def add_server_options(parser: ArgumentParser) -> None:
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.add_argument("--port", type=int, help="default: the first free one from 8888")
