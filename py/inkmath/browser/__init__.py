"""The RPC interface that the web worker calls."""
