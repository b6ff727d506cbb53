"""测试和工具，见 README.md。"""
