"""Is a gradient right? The fast check, its verdicts, the known mistakes, and students' own numbers."""
