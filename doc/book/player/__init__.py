"""用探索器录下播放器和挑战。从 record.py 读起：看的在 watch.py，玩的在 game.py。"""
