"""Work that trains several models on one study."""
