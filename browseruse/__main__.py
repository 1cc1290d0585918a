from browseruse.cli import main

raise SystemExit(main())
