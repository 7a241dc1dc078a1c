"""English word lists. A small letter matches in either case, and a capital only as written."""

# Abbreviations are given without their period. Those spelt like a common word have a capital.

# These stand before a name or an example, and so end no sentence.
ADDRESSES = "mr mrs ms mx dr"
LEADING = """
    messrs mme mlle drs prof Rev revd Fr Hon Pres gov govs Sen Sens Rep Reps amb atty
    Gen Col Maj capt lt lieut sgt cpl pvt Adm cmdr Brig supt insp Det Mt
    vs cf viz eg ie e.g i.e
"""
# These close a name or a list, and keep their period even as a text's last word.
CLOSING = "etc al inc ltd co corp bros jr sr esq ph.d"
# These may end a sentence, or not.
ABBREVIATIONS = """
    approx appt Apt asst assn assoc attn avg dept esp est excl ext govt ibid incl intl misc natl
    resp tel univ mfg pty ps
    st sts ste ave blvd rd hwy bldg ft
    jan feb Mar apr jun jul aug sep sept oct nov dec Mon tue tues Wed thu thur thurs fri
    Ala ariz calif colo Conn fla Ga Ill Ind ky md Mass mich minn Mont Neb nev okla Ore Pa tenn tex
    Va vt Wash wis wyo
    ca ch Chap ed eds eq eqs Fig Figs nos pp pg pt Ref Refs Sec spp vol vols
    b.sc m.sc ll.b ll.m d.phil
"""
UNITS = "hr hrs lb lbs oz qt sq tbsp tsp yr yrs"
# These may be abbreviations, but end the sentence if a capital follows.
DOUBTFUL = "etc no art fig figs sec chap para op ref min mins max Sat Sun n° nº"

# Prepositions that open a phrase such as "At 5 a.m." or "In the U.S.", which is no sentence yet.
PREPOSITIONS = "After Around At Before By From In On Since Until"
# Other words that seldom have a capital unless they open a sentence.
OPENERS = """
    A An The This That These Those There Here You He She It We They My Your His Her Its Our Their
    Who What When Where Which Why How Whether
    And But Or So Yet If Although Though Because While Unless Once As
    For To With Without During Despite According Under Among Between
    Is Are Was Were Do Does Did Has Have Had Can Could Would Should
    All Any Both Each Every Many Most Much Some Several Such Other Another One No Not Nothing
    However Also Then Thus Therefore Meanwhile Moreover Furthermore Instead Still Now Today Later
    Finally Even Just Only Maybe Perhaps Please Let Thanks Thank Yes See
"""
# Words that carry a sentence on, after an unknown abbreviation or a name such as "Yahoo!".
LINKS = """
    and or nor of in on at by for from to with than as is are was were has had
    chapter figure number page part section step table version
"""
# Words that open a sentence even in lower case, where a writer does without capitals.
SUBJECTS = "i we you he she it they my our the this"
# In `"Stop!" Ann said`, these show that the sentence goes on.
SPEECH_VERBS = "said says asked asks replied cried shouted exclaimed whispered answered"

# A hyphen divides words, except after these prefixes and before these suffixes.
PREFIXES = """
    e x u agro ante anti arch bi bio co counter cross cyber de eco ex extra hyper inter intra macro
    mega micro mid mini mis multi neo non over pan para peri post pre pro pseudo quasi re semi sub
    super trans tri ultra un uni vice
"""
SUFFIXES = "esque fold ish less wise"

CLITICS = "n't 's 'm 'd 're 've 'll"
# Words written as one, with a bar at each cut. "id", "wed", "ill" and "its" are words already.
FUSED = """
    can|not gon|na wan|na got|ta out|ta lem|me gim|me du|n|no a|lot y'|all 't|is 't|was
    ai|nt are|nt ca|nt could|nt did|nt does|nt do|nt had|nt has|nt have|nt is|nt should|nt was|nt
    were|nt wo|nt would|nt
    i|m i|ve you|re you|ve you|ll they|re they|ve we|ve he|s she|s that|s there|s what|s
"""
# Words that the rules alone would divide.
WHOLE_WORDS = """
    'em 'til 'cause 'bout 'n' rock'n'roll uh-huh uh-oh uh-uh mm-hm mm-hmm
    b/c w/ w/o n/a c/o c++ c#
"""

SCHEMES = "http:// https:// ftp:// file:// mailto: www."
DOMAINS = "com org net edu gov mil info biz io ai dev tv uk ca au nz de fr eu ru cn jp"
FILE_TYPES = "pdf doc docx xls xlsx ppt pptx txt csv htm html xml jpg jpeg png gif zip exe js py"
