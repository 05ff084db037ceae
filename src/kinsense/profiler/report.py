"""The HTML report of profiles, and the summaries that it shares with the command's output."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from kinsense.core.errors import InputError
from kinsense.core.io.html_reports import write_html_report
from kinsense.core.io.reading import StrPath
from kinsense.lexicon import POS_NAMES
from kinsense.profiler.results import CandidateSense, SenseProfile, Share, WordProfile

UNLISTED_LABEL = "No listed sense"


class ShareSeries(NamedTuple):
    """The shares of one sense, one candidate, or all unlisted occurrences (`item` is None)."""

    label: str
    item: SenseProfile | CandidateSense | None
    overall: Share
    groups: list[Share]


def write_profile_report(
    profiles: WordProfile | Iterable[WordProfile], path: StrPath, *, overwrite: bool = False
) -> None:
    """Write profiles as one HTML file with no scripts or external resources.

    Args:
        profiles: One or more profiles. One with `groups` also gets a plot of its trends.
        path: The output file.
        overwrite: Whether to replace a file that is not an unmodified report.

    Raises:
        InputError: `profiles` is empty.
        OutputError: The file cannot be written.
    """
    profiles = [profiles] if isinstance(profiles, WordProfile) else list(profiles)
    if not profiles:
        raise InputError("profiles is empty. Pass at least one result of profile_words.")
    filters = {
        "heading": format_heading,
        "sample_summary": describe_sample,
        "series": list_share_series,
        "interval": format_share,
    }
    template_path = Path(__file__).with_name("templates") / "profile.html"
    write_html_report(path, template_path, {"profiles": profiles}, filters, overwrite=overwrite)


def list_share_series(profile: WordProfile) -> list[ShareSeries]:
    """Return the senses that occur, the most frequent first, the candidates, and the unlisted."""
    groups = profile.groups
    senses = sorted((s for s in profile.senses if s.count), key=lambda sense: -sense.count)
    unlisted = Share(profile.unlisted_share, *profile.unlisted_interval)
    return [
        *(ShareSeries(s.sense, s, s, [g.senses[s.sense] for g in groups]) for s in senses),
        *(
            ShareSeries(f"Candidate {c.name}", c, c, [g.candidates[c.name] for g in groups])
            for c in profile.candidates
        ),
        ShareSeries(UNLISTED_LABEL, None, unlisted, [group.unlisted for group in groups]),
    ]


def format_share(share: Share) -> str:
    """Format a share and its interval, as in `40% (31-49%)`."""
    percentage = "<1%" if 0 < share.share <= 0.005 else f"{share.share:.0%}"
    return f"{percentage} ({100 * share.low:.0f}-{share.high:.0%})"


def format_heading(profile: WordProfile) -> str:
    """Format the word and its part of speech, as in `art gallery (noun)`."""
    return f"{profile.word.replace('_', ' ')} ({POS_NAMES[profile.pos]})"


def describe_sample(profile: WordProfile) -> str:
    """Describe the sample's size and exclusions, or why it is empty."""
    if not profile.match_count:
        return "The corpus has no occurrence of this word, so there is nothing to profile."
    counts = {"names": profile.names.count, **profile.excluded}
    reasons = "; ".join(f"{reason} {count:,}" for reason, count in counts.items() if count)
    exclusions = f" Excluded: {reasons}." if reasons else ""
    matches = f"{profile.match_count:,} match{'es' * (profile.match_count != 1)} in the corpus"
    if not profile.sample_size:
        return (
            f"The sample is empty: of {matches}, none that was read is a usable "
            f"{POS_NAMES[profile.pos]}.{exclusions} Try another part of speech or a larger corpus."
        )
    return f"A random sample of {profile.sample_size:,} from {matches}.{exclusions}"
