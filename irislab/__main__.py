from irislab.cli import main

raise SystemExit(main())
