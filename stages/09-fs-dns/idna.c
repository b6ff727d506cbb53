/**
 * @file
 * @brief 把“例子.中国”写成 DNS 认识的“xn--fsqu00a.xn--fiqs8s”。
 *
 * 编码的办法是 RFC 3492 规定的 Punycode，不做大小写和全半角的归一。这个文件和线程池无关，可以跳过。
 */
#include <stdbool.h>
#include <stdint.h>

#include <idna.h>
#include <uv.h>

/** RFC 3492 第 5 节规定的参数。 */
enum {
  BASE = 36,  /**< 可用的数字有几个 */
  TMIN = 1,   /**< 每一位的门槛至少是多少 */
  TMAX = 26,  /**< 每一位的门槛至多是多少 */
  SKEW = 38,  /**< 调整 bias 时的偏移 */
  DAMP = 700, /**< 第一个 delta 特别大，要缩小这么多倍 */
  BIAS = 72,  /**< bias 的初值 */
};

#define FIRST_NON_ASCII 0x80     /**< 第一个不是 ASCII 的码点 */
#define LAST_CODE_POINT 0x10FFFF /**< 最大的码点 */

/** 正在写的结果。写不下时只计数，最后一并检查。 */
struct output {
  char* text;    /**< 写到哪里 */
  size_t length; /**< 至今想写多少个字符 */
};

/** 写一个字符。 */
static void put(struct output* out, uint32_t c) {
  if (out->length < UV__HOSTNAME_SIZE)
    out->text[out->length] = (char)c;
  out->length++;
}

/** 从 *text 取走一个 UTF-8 字符，返回它的码点；不合法就返回 -1。 */
static int32_t take_code_point(const unsigned char** text) {
  static const int32_t least[] = {0, 0x80, 0x800, 0x10000};
  int32_t c = *(*text)++;
  if (c < FIRST_NON_ASCII)
    return c;
  if (c < 0xC0 || c >= 0xF8)
    return -1;

  int more = 1 + (c >= 0xE0) + (c >= 0xF0);
  c &= 0x3F >> more;
  for (int i = 0; i < more; i++) {
    if ((**text & 0xC0) != 0x80)
      return -1;
    c = c << 6 | (*(*text)++ & 0x3F);
  }
  bool is_surrogate = c >= 0xD800 && c <= 0xDFFF;
  return c < least[more] || c > LAST_CODE_POINT || is_surrogate ? -1 : c;
}

/** 把 delta 写成一个变长的 36 进制数；bias 决定每一位到多小就算结束。 */
static void put_delta(struct output* out, uint32_t delta, uint32_t bias) {
  static const char digits[] = "abcdefghijklmnopqrstuvwxyz0123456789";

  for (uint32_t k = BASE;; k += BASE) {
    uint32_t limit = k <= bias ? TMIN : k >= bias + TMAX ? TMAX : k - bias;
    if (delta < limit)
      break;
    put(out, digits[limit + (delta - limit) % (BASE - limit)]);
    delta = (delta - limit) / (BASE - limit);
  }
  put(out, digits[delta]);
}

/** 由刚写出的 delta 估计下一个有多大，得到新的 bias。done 是已经写出的字符数。 */
static uint32_t next_bias(uint32_t delta, uint32_t done, bool is_first) {
  uint32_t bias = 0;

  delta /= is_first ? DAMP : 2;
  delta += delta / done;
  for (; delta > (BASE - TMIN) * TMAX / 2; delta /= BASE - TMIN)
    bias += BASE;
  return bias + (BASE - TMIN + 1) * delta / (delta + SKEW);
}

/** label 里不小于 from 的最小码点。 */
static uint32_t smallest_from(const uint32_t* label, size_t size,
                              uint32_t from) {
  uint32_t smallest = LAST_CODE_POINT;
  for (size_t i = 0; i < size; i++)
    if (label[i] >= from && label[i] < smallest)
      smallest = label[i];
  return smallest;
}

/** 按码点从小到大，写出每个非 ASCII 字符“是什么、插在哪里”。plain 是 ASCII 字符的个数。 */
static void put_insertions(struct output* out, const uint32_t* label,
                           size_t size, uint32_t plain) {
  uint32_t from = FIRST_NON_ASCII, done = plain, delta = 0, bias = BIAS;

  while (done < size) {
    uint32_t c = smallest_from(label, size, from);
    delta += (c - from) * (done + 1);
    for (size_t i = 0; i < size; i++) {
      delta += label[i] < c;
      if (label[i] == c) {
        put_delta(out, delta, bias);
        bias = next_bias(delta, done + 1, done == plain);
        delta = 0;
        done++;
      }
    }
    delta++;
    from = c + 1;
  }
}

/** 写出域名里两个点之间的一节。全是 ASCII 的一节保持原样。 */
static void put_label(struct output* out, const uint32_t* label, size_t size) {
  uint32_t plain = 0;
  for (size_t i = 0; i < size; i++)
    plain += label[i] < FIRST_NON_ASCII;

  for (const char* prefix = plain < size ? "xn--" : ""; *prefix; prefix++)
    put(out, *prefix);
  for (size_t i = 0; i < size; i++)
    if (label[i] < FIRST_NON_ASCII)
      put(out, label[i]);
  if (plain > 0 && plain < size)
    put(out, '-');
  put_insertions(out, label, size, plain);
}

/** 是不是点。中文输入法打出的句号和全角的点也算。 */
static bool is_dot(int32_t c) {
  return c == '.' || c == U'。' || c == U'．' || c == U'｡';
}

/** 转换 UTF-8 的主机名。返回 0；名字是空的、太长或者不是 UTF-8，返回 UV_EINVAL。 */
int uv__idna_toascii(const char* name, char ascii[UV__HOSTNAME_SIZE]) {
  const unsigned char* rest = (const unsigned char*)name;
  struct output out = {.text = ascii};
  uint32_t label[UV__HOSTNAME_SIZE];
  size_t size = 0;
  int32_t c;

  do {
    c = take_code_point(&rest);
    if (c < 0 || size == UV__HOSTNAME_SIZE)
      return UV_EINVAL;
    if (c == '\0' || is_dot(c)) {
      put_label(&out, label, size);
      put(&out, c == '\0' ? '\0' : '.');
      size = 0;
    } else {
      label[size++] = c;
    }
  } while (c != '\0');
  return *name == '\0' || out.length > UV__HOSTNAME_SIZE ? UV_EINVAL : 0;
}
