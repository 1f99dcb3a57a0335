"""Textual Deconvolution Saliency: a small convolutional network that also says which words counted."""
