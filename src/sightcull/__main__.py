from sightcull.app.cli import main

main()
