"""From scores to tables and figures, labelled with their data and set beside the papers' numbers."""
