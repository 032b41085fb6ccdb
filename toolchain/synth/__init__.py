"""Renders the recipes and scores in assets/audio to the game's WAV files. See docs/sound.md."""
