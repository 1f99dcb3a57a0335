"""The score step: the lexicon, then each stage of models on what is still in doubt."""
