"""The explain step: triggers and masks."""
