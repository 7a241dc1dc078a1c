"""Options that several commands share."""

from collections.abc import Callable
from typing import Any

import click

import lexmill as lm

Command = Callable[..., None]
STYLE_SETTINGS = "lexmill.style"


def _style_option(flag: str, help: str, **traits: Any) -> Callable[[Command], Command]:
    """Eager, so that `-t` finds its value wherever the two stand."""
    return click.option(
        flag, help=help, callback=_note, expose_value=False, is_eager=True, **traits
    )


def _note(context: click.Context, option: click.Parameter, value: Any) -> None:
    if value:
        words = value if value is True else [word for given in value for word in given.split()]
        context.meta.setdefault(STYLE_SETTINGS, {})[option.opts[0][2:].replace("-", "_")] = words


_LIST = {"metavar": "WORDS", "multiple": True}
STYLE_OPTIONS = [
    _style_option("--keep-contractions", "treebank: leave don't whole.", is_flag=True),
    _style_option("--keep-hyphenated", "treebank: leave well-made whole.", is_flag=True),
    _style_option("--exceptions", "treebank: cut these only at |, as in 'sort|a Yahoo!'.", **_LIST),
    _style_option("--abbreviations", "treebank, sentences: more, as in 'Zool. Bot.'.", **_LIST),
    _style_option("--split-lines", "sentences: end one at every line end.", is_flag=True),
]


def with_options(options: list[Callable[[Command], Command]]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def styled(names: tuple[str, ...]) -> list[Any]:
    """The names, with a `Splitter` in place of each style that takes some of the flags given."""
    settings = click.get_current_context().meta.get(STYLE_SETTINGS)
    if not settings:
        return list(names)
    from lexmill.splitters import STYLES

    takes = {name: style.__kwdefaults__ or {} for name, style in STYLES.items()}
    own = [
        {key: settings[key] for key in takes.get(name.lower(), ()) if key in settings}
        for name in names
    ]
    if unused := sorted(set(settings).difference(*own)):
        styles = " or ".join(f"-t {name}" for name in takes if unused[0] in takes[name])
        raise click.UsageError(f"--{unused[0].replace('_', '-')} needs {styles}")
    pairs = zip(names, own, strict=True)
    return [lm.Splitter(name, **options) if options else name for name, options in pairs]


TOKENIZER_HELP = (
    "A style (whitespace, punctuation, words, characters, treebank, sentences), a rules "
    ".toml file, a saved vocabulary, a subword tokenizer's file or folder, or a hub name."
)
_name_option = click.option(
    "-t",
    "--tokenizer",
    metavar="NAME",
    default="words",
    show_default=True,
    callback=lambda context, option, name: styled((name,))[0],
    help=TOKENIZER_HELP,
)
tokenizer_option = with_options([_name_option, *STYLE_OPTIONS])

threads_option = click.option(
    "--threads", metavar="N", type=click.IntRange(1), help="[default: all cores]"
)

scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Use this Dask scheduler's workers instead of threads."
)
