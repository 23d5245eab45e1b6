"""`python -m inkmath`."""

from .cli import main

raise SystemExit(main())
