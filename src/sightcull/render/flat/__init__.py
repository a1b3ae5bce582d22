"""Drawing 2D lists.

A pixel must not depend on what else is in the list, yet a draw call gets the cheapest shader that serves all
its pieces. So all that is decided about a piece is decided here, from that piece alone, and the shaders only
do arithmetic that has one right answer.
"""
