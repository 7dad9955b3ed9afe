"""The Streamlit app.

Clicks and settings go through Streamlit (site, pages/, lessons/). Strokes and live frames would be too slow
that way, so they go over sockets of their own (web/). Both act on the visitor's Workspace.
"""
