"""The read step: records to words, word pieces and lexicon hits."""
