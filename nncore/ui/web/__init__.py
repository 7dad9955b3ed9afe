"""The web server around Streamlit: starting it, guarding it, and the live sockets."""
