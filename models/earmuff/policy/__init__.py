"""The decide step, and the house rules that it follows."""

from earmuff.policy.policy import Policy, Thresholds
from earmuff.policy.rules import Rule

__all__ = ["Policy", "Rule", "Thresholds"]
