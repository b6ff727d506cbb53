// 五个插件的任务，只有第一个的出处是确定的。
const { create, submit } = require("./tasks.node");

create(); // @task
submit();
setImmediate(() => {
  create();
  create();
  submit();
  submit();
});
setImmediate(() => {
  create();
  require("node:crypto").pbkdf2Sync("p", "s", 1, 1, "sha1");
  submit();
});
setImmediate(() => create());
setImmediate(() => submit());
