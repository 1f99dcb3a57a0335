"""The models that the cascade asks: each network beside its runtimes."""
