# 对比一个阶段和它之前的阶段。

.PHONY: diff

# $(call layers-under,阶段)：它之前的各层。
layers-under = $(filter-out $(call own-layers,stages/$1),$(call layers-of,$1,stages))
# 新文件就和空文件比。diff 的退出码 1 只是说“有不同”；141 是 head 之类的程序不再读了。
diff-file = diff -u --color=auto $(or $(call newest,$3,$(call layers-under,$1)),/dev/null) $2/$3; \
  case $$? in 0 | 1) ;; 141) exit 0 ;; *) exit 2 ;; esac;

## stage-N diff: 第 N 阶段改了什么（不含演示）
diff:
	@$(foreach s,$(EACH),$(foreach layer,$(call own-layers,stages/$s),\
	  $(foreach name,$(filter-out demo%,$(call names-in,$(layer))),\
	  $(call diff-file,$s,$(layer),$(name)))))
