"""Learn a best answer by playing against an opponent whose states stay hidden."""
