"""Runs the stages and the model over texts, around a cache of words.

How the word " purred" in "the cat purred" becomes GPT-2's ids:

1. pipeline.py has arranged the tokenizer's stages once. It lends the thread an `Encoder`: a chain
   of steps (../_steps.py) on the cache that all threads share (_shared_cache.py).
2. _encoder.py feeds the text's UTF-8 to the chain, between the template's special tokens. The first
   steps find added tokens (../pretokenize) and normalize (../normalize); GPT-2 needs neither.
3. _words.py, the last step, runs the pre-tokenizer split, which finds "the", " cat" and " purred".
4. _cache.py looks each word up. " purred" is new, so it goes through any remaining steps, and then
   to the model, together with the other new words.
5. ../models/bpe/_bpe.py merges its bytes into " pur" and "red". The cache stores 1308 and 445, and
   when the word comes again, this step is skipped.
6. _words.py copies out each word's ids in order, and _encoder.py makes a list of them.

batch.py does that for many texts on all cores, and divides a huge one where split_points.py proves
it safe. truncation.py stops at such a place once it has enough ids. unigram_cache.py is for the one
model whose words depend on the text before them.
"""
