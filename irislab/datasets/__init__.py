"""From a manifest to the pixels that a network sees."""
