"""Unicode's word and grapheme boundaries (UAX 29), as patterns. Comments name its rules."""

# The characters of `str.isspace`, which has four more than `\s`.
SPACE = r"[\s\x1c-\x1f]"
PICTOGRAPH = r"\p{Extended_Pictographic}"
JOINER = r"\u200d"

# WB4: marks and format characters belong to the character before them.
MARKS = r"[\p{WB=Extend}\p{WB=Format}\u200d]*+"
_LETTER = r"[\p{WB=ALetter}\p{WB=Hebrew_Letter}]"
_HEBREW = r"\p{WB=Hebrew_Letter}"
_DIGIT = r"\p{WB=Numeric}"
_FLAG_HALF = r"\p{Regional_Indicator}"
_CONNECTOR = rf"(?:\p{{WB=ExtendNumLet}}{MARKS})"

_DIGIT_UNIT = (
    rf"{_DIGIT}{MARKS}(?:[\p{{WB=MidNum}}\p{{WB=MidNumLet}}']{MARKS}(?={_DIGIT}))?"  # WB11
)
_ALPHANUMERIC = "|".join(
    [
        rf'{_HEBREW}{MARKS}"{MARKS}(?={_HEBREW})',  # WB7b, WB7c
        rf"{_LETTER}{MARKS}(?:[\p{{WB=MidLetter}}\p{{WB=MidNumLet}}']{MARKS}(?={_LETTER}))?",  # WB6
        _DIGIT_UNIT,
    ]
)
_RUN = rf"(?:(?:{_ALPHANUMERIC})+|(?:\p{{WB=Katakana}}{MARKS})+)"  # WB5, WB8 to WB10, WB13
_CONNECTED_RUNS = rf"(?:{_RUN}?{_CONNECTOR})"  # WB13a, WB13b
_HEBREW_END = rf"(?:{_ALPHANUMERIC})*{_HEBREW}{MARKS}'{MARKS}(?!{_LETTER})"  # WB7a
_WORD = rf"{_CONNECTED_RUNS}*{_HEBREW_END}|{_CONNECTED_RUNS}+{_RUN}?|{_RUN}"

_LINE_END = r"\r\n|[\r\n\p{WB=Newline}]"  # WB3 to WB3b
_BLANKS = r"\p{WB=WSegSpace}+"  # WB3d
_FLAG = rf"{_FLAG_HALF}{MARKS}(?:{_FLAG_HALF}{MARKS})?"  # WB15, WB16
_AT_JOINED_PICTOGRAPH = rf"(?<={JOINER})(?={PICTOGRAPH})"  # WB3c

WORD_SEGMENT = (
    rf"{_LINE_END}|(?:{_WORD}|{_FLAG}|(?:{_BLANKS}|(?s:.)){MARKS})"
    rf"(?:{_AT_JOINED_PICTOGRAPH}(?:{_WORD}|(?s:.){MARKS}))*"
)

# Each of these matches all or the start of a word segment, and so only serves to name its kind.
SPACE_SEGMENT = rf"{_LINE_END}|{_BLANKS}|\u202f+|{SPACE}"
EMOJI = (
    rf"{_FLAG}|[#*0-9]\ufe0f?\u20e3{MARKS}|(?:[©®™]\ufe0f|(?![©®™]){PICTOGRAPH}){MARKS}"
    rf"(?:{_AT_JOINED_PICTOGRAPH}(?s:.){MARKS})*"
)
PUNCTUATION = rf"{_CONNECTOR}+|\p{{P}}{MARKS}"
NUMBER = rf"{_CONNECTOR}*{_DIGIT_UNIT}(?:{_DIGIT_UNIT}|{_CONNECTOR})*|(?!{_LETTER})\p{{N}}{MARKS}"
WORD = rf"{_WORD}|\p{{L}}{MARKS}"

_CONTROL = r"\r\n\p{GCB=Control}"
_SYLLABLE = (  # GB6 to GB8
    r"\p{GCB=L}*(?:\p{GCB=V}+|\p{GCB=LV}\p{GCB=V}*|\p{GCB=LVT})\p{GCB=T}*|\p{GCB=L}+|\p{GCB=T}+"
)
_CONJUNCT = r"\p{InCB=Linker}\p{InCB=Extend}*\p{InCB=Consonant}"  # GB9c
_BASE = "|".join(
    [
        _SYLLABLE,
        _FLAG_HALF * 2,  # GB12, GB13
        rf"{PICTOGRAPH}(?:\p{{GCB=Extend}}*{JOINER}{PICTOGRAPH})*",  # GB11
        _CONJUNCT,
        f"[^{_CONTROL}]",
    ]
)
_ATTACHED = r"[\p{GCB=Extend}\p{GCB=SpacingMark}\u200d]"  # GB9, GB9a

GRAPHEME = (
    rf"\r\n|[{_CONTROL}]|\p{{GCB=Prepend}}*(?:{_BASE})(?:(?={_ATTACHED})(?:{_CONJUNCT}|(?s:.)))*"
)
