# 怎样对着真正的 libuv 编译和链接。写在 stages/build.mk 后面。

LIBUV_COMPILE := $(CC) $(LANGUAGE_FLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) \
  $(shell pkg-config --cflags libuv)
# 不写 rpath 的话，运行时载入的会是系统里的那个 libuv，而不是 pkg-config 选中的。
LIBUV_LINK := $(shell pkg-config --libs libuv) \
  -Wl,-rpath,$(shell pkg-config --variable=libdir libuv) $(LDFLAGS)

# 依赖这个文件的程序，换了一个 libuv 就重编。
$(OUT)/libuv-manifest: export MANIFEST := $(LIBUV_COMPILE) $(LIBUV_LINK) \
  $(shell pkg-config --modversion libuv)
$(OUT)/libuv-manifest: FORCE
	$(refresh-manifest)
