from judgeaudit.cli.app import main

main()
