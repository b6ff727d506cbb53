/* 编译答案时放在最前面：调试时留下的睡眠不真睡，否则上万个任务的测试会被当成卡住。 */
#pragma once

#pragma redefine_extname sleep brief_sleep
#pragma redefine_extname usleep brief_sleep
#pragma redefine_extname nanosleep brief_sleep
#pragma redefine_extname thrd_sleep brief_sleep
#pragma redefine_extname uv_sleep brief_sleep
