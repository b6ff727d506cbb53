"""uvpool 命令里用 Python 写的一半，由 launcher/main.c 启动。"""
import os
import sys

sys.path[0] = os.path.dirname(sys.path[0])
try:
    from command.main import main

    sys.exit(main(sys.argv[1:]))
except MemoryError:
    sys.exit("uvpool：内存不够。记录还在，可以拿到别的机器上运行 uvpool report。")
except ImportError as error:  # 内存不够时，扩展模块也会载入不了。
    sys.exit(f"uvpool：载入不了 Python 的模块，也许是内存不够（{error}）。")
