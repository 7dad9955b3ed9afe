"""From strokes or a picture to the numbers that a network sees.

Both become glyphs first: small pictures of one character each, light on black, in a pen of one width.
A Transform then turns a glyph into a network's inputs.

A picture goes through `paper` (contrast), `ruling`, `marks` (what is writing), `layout` (characters and lines)
and `touching`, in that order. Strokes need only `layout`.
"""
