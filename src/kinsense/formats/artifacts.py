"""Identification of kinsense's own outputs, for readers that must skip them.

The implementation is in `core`, because the output guard needs it too.
"""

from kinsense.core.io.artifacts import HEAD_BYTES, identify_artifact, identify_content

__all__ = ["HEAD_BYTES", "identify_artifact", "identify_content"]
