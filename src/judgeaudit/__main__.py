from judgeaudit.core.process import own_process


def main() -> None:
    with own_process():
        from judgeaudit.cli import app

        app.main()


if __name__ == "__main__":
    main()
