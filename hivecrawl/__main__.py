from hivecrawl.cli.main import main

main()
