"""What a trained model does about a sentence's domain."""

from dataclasses import dataclass

from frustrating.options import Options, choice_of, option, switch

UNKNOWN_DOMAIN_CHOICES = ("error", "shared", "guess")


@dataclass(kw_only=True)
class DomainOptions(Options):
    guess_domain: bool = switch("Hide the true domains from models, and score their guesses too.")
    unknown_domain: str | None = option(
        "|".join(UNKNOWN_DOMAIN_CHOICES),
        "In a domain that training never saw: stop, use the shared weights, or guess a known one. "
        "By default, tag stops, and scoring uses the shared weights.",
        check=choice_of(UNKNOWN_DOMAIN_CHOICES),
    )
