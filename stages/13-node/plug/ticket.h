/**
 * @file
 * @brief 号牌：libuv 的请求留在原地，由它替请求在本书的线程池里排队。
 *
 * 两个库的头文件同名，不能出现在同一个源文件里，所以这里的请求只是一个 void*。
 */
#pragma once

struct plug_ticket;

int plug_post(void* req, void (*run)(void* req), struct plug_ticket** ticket);
void* plug_claim(struct plug_ticket* ticket);
void plug_drain(void);
