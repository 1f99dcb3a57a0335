"""How scoring is spread over the machine."""

from dataclasses import dataclass
from pathlib import Path
from typing import Final

import joblib

from earmuff import Scorer
from earmuff.members.device import choose_device
from earmuff.policy import Policy

LARGE_PROFILE: Final = "accurate"


@dataclass(frozen=True)
class ScoringPlan:
    profile: str
    bundle: Path | None
    policy: Path | None
    device: str
    processes: int
    threads: int

    @staticmethod
    def of(
        profile: str, bundle: Path | None, policy: Path | None, device: str, processes: int | None
    ) -> "ScoringPlan":
        """Small models are held back by the GIL and get a process a core; large ones are loaded once."""
        device, cores = choose_device(device), joblib.cpu_count()
        processes = processes or (1 if device == "cuda" or profile == LARGE_PROFILE else cores)
        return ScoringPlan(profile, bundle, policy, device, processes, max(1, cores // processes))

    @property
    def batch_size(self) -> int:
        """Enough to keep the device busy, and few enough that a rebalance need not wait long."""
        if self.device == "cuda":
            return 4096
        return 32 if self.profile == LARGE_PROFILE else 512

    def read_policy(self) -> Policy:
        return Policy.load(self.policy) if self.policy else Policy()

    def load(self, policy: Policy) -> Scorer:
        return Scorer.load(
            self.profile, bundle=self.bundle, policy=policy, device=self.device, threads=self.threads
        )
