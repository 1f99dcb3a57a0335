"""The decide step, and the house rules that it follows."""

from earmuff.policy.policy import Policy, Thresholds

__all__ = ["Policy", "Thresholds"]
