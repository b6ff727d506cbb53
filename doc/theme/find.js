// 查找：把查询切成词，给每一节、每个术语和每个名字打分。数据来自 book/search.py。
"use strict";

// 只留下文字和数字：大小写、全角半角、空白和标点都不算数。
const squash = (text) => text.normalize("NFKC").toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

// 认出这些词的正则表达式。西文只从词头认起，免得 io 配上 function。
function pattern(words) {
  const one = (word) => (/^[a-z]/.test(word) ? "(?<![a-z])" : "") +
    [...word].join("[^a-z0-9一-鿿]{0,2}");
  return new RegExp(words.toSorted((a, b) => b.length - a.length).map(one).join("|"), "gi");
}

const find = (() => {
  const FILLER = new Set(`的 了 吗 呢 是 在 和 与 要 用 会 有 能 把 被 个 么 一下 什么 什么是 是什么
    为什么 为何 怎么 怎样 怎么样 怎么办 如何 是不是 多少 意思 哪个 哪些 哪里 什么时候
    不用 实现 原理 最多 the a an of is in to why what how`.split(/\s+/));
  const segmenter = new Intl.Segmenter("zh", { granularity: "word" });
  const count = (text, wanted) => text.match(wanted)?.length ?? 0;
  const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
  const stageOf = (url) => url.split("/")[0];
  const pageOf = (url) => url.split("#")[0];
  const synonymsOf = (text) => searchData.synonyms.find((group) => group.includes(text)) ?? [];

  // 几种说法是不是一回事，看它们的 key 是否相同：“线程池的大小”就是“线程池多大”，
  // “唤醒丢失”就是“丢失唤醒”，workers 就是 worker。
  let anySynonym;
  function key(text) {
    anySynonym ??= pattern(searchData.synonyms.flat());
    const stem = text.replace(/(?<=.)的(?=.)|(?<=...)s$/g, "")
      .replace(anySynonym, (word) => synonymsOf(word)[0]);
    return /^\p{Script=Han}{4,}$/u.test(stem) ? [...stem].sort().join("") : stem;
  }

  // 原样出现在术语表里的，就不再换成别的说法：“任务”和“请求”各是各的术语。
  function termsNamed(text) {
    for (const term of searchData.terms) {
      term.spellings ??= [...term.names, ...term.aliases].map(squash);
      term.keys ??= term.spellings.map(key);
    }
    const exact = searchData.terms.filter((term) => term.spellings.includes(text));
    const wanted = key(text);
    return exact.length ? exact : searchData.terms.filter((term) => term.keys.includes(wanted));
  }

  // 别名连同它的术语一起找，日常的词连同它的同义词一起找。
  function wordFor(text) {
    const terms = termsNamed(text);
    const names = terms.flatMap((term) => term.names.map(squash));
    const forms = [text, ...synonymsOf(text), ...(names.includes(text) ? [] : names)];
    return { forms: [...new Set(forms)], terms };
  }

  // 术语和同义词优先，取最长的；其余的交给浏览器分词。
  function split(query) {
    const pieces = query.normalize("NFKC").match(/\w+|\p{L}/gu) ?? [];
    const prefix = (n) => squash(pieces.slice(0, n).join(""));
    const isKnown = (text) => termsNamed(text).length || synonymsOf(text).length;
    const texts = [];
    let rest = "";
    const flush = () => {
      texts.push(...[...segmenter.segment(rest)].map(({ segment }) => squash(segment)));
      rest = "";
    };
    while (pieces.length) {
      let n = Math.min(pieces.length, 10);
      while (n && !isKnown(prefix(n))) n--;
      if (n) {
        flush();
        texts.push(prefix(n));
      } else {
        rest += pieces[0].replace(/\w+/, " $& ");
      }
      pieces.splice(0, n || 1);
    }
    flush();
    const all = texts.filter(Boolean);
    const telling = all.filter((text) => !FILLER.has(text));
    return (telling.length ? telling : all).map(wordFor);
  }

  // 一个词和一节有多大关系。一章的主题和术语表指着的那一节最大，其次是标题、粗体和出现的次数。
  function relevance(section, word, wanted, isAlone) {
    const has = (text) => text.search(wanted) >= 0;
    const times = count(section.text, wanted) + 0.3 * count(section.code + section.folded, wanted);
    const homes = word.terms.flatMap((term) => term.sections);
    const subject = section.title.match(/^第 \d+ 章\s(.*?)：/)?.[1] ?? "";
    let score = times ? 0.7 + 1.5 * times / (times + 3) : 0;
    // 很长的一节，几个不相干的词也难免都出现。
    if (!isAlone) score /= Math.max(1, 0.6 + section.text.length / 1000);
    if (squash(subject) === word.forms[0]) score += isAlone ? 12 : 2;
    if (homes.includes(section.url)) score += isAlone ? 9 : 2;
    if (homes.map(pageOf).includes(pageOf(section.url)) && times) score += 1;
    if (has(section.title)) score += 2.5;
    if (has(section.bold)) score += 1;
    if (has(section.page)) score += 0.5;
    return score;
  }

  // 查询里相邻的两个词，在正文里也挨在一起：先后不论，同义词也算。
  function neighbours(words) {
    const sources = words.map((word) => `(?:${pattern(word.forms).source})`);
    const pairs = sources.slice(1).map((second, i) => [sources[i], second]);
    return pairs.map(([a, b]) => new RegExp(`${a}.{0,2}${b}|${b}.{0,2}${a}`, "gi"));
  }

  // 越少见的词越重要。缺了重要的词要扣分；几个词挨在一起、整句原样出现的再加分。
  function findSections(query, words) {
    const table = words.map((word) => {
      const wanted = pattern(word.forms);
      return searchData.sections
        .map((section) => relevance(section, word, wanted, words.length < 2));
    });
    // 单个的汉字多半是分词剩下的碎片，少见也不算重要。
    const rarity = table.map((row, w) => (words[w].forms[0].length > 1 ? 1 : 0.3) *
      Math.log(1 + row.length / (1 + row.filter(Boolean).length)));
    const average = (values) => sum(values.map((value, w) => value * rarity[w])) / sum(rarity);
    const phrases = words.length > 1 ? [pattern([squash(query)]), ...neighbours(words)] : [];
    const having = (text) => phrases.filter((phrase) => count(text, phrase)).length / words.length;
    const score = (section, i) => {
      const share = average(table.map((row) => (row[i] ? 1 : 0)));
      if (share < 0.4) return 0;
      const { title, text, code, folded } = section;
      const together = 3 * having(title) + 2 * having(text + code + folded);
      return section.weight * share ** 2 * (average(table.map((row) => row[i])) + together);
    };
    return searchData.sections.map((section, i) => ({ ...section, score: score(section, i) }))
      .filter((section) => section.score).sort((a, b) => b.score - a.score).slice(0, 20);
  }

  // 一个名字在许多阶段里都有：取正在读的这个阶段的，没有就取引入它的那个阶段的。
  function findSymbols(query, stage) {
    // pthread 的函数，本书讲的是包装它的那个 uv_ 函数。
    const typed = query.normalize("NFKC").toLowerCase().replace(/\(.*/, "")
      .replace(/^pthread_(?=create|join)/, "uv_thread_").replace(/^pthread_/, "uv_");
    const wanted = squash(typed);
    if (!/^\w{2,}$/.test(wanted)) return [];
    return Object.entries(searchData.symbols).map(([key, places]) => {
      const [name, file] = key.split(" ");
      const [url, [section]] =
        places.findLast(([url]) => stageOf(url) <= stage) ?? places[0];
      const short = name.split(".").at(-1);
      const isExact = [name, short].some((form) => squash(form) === wanted);
      const rank = 2000 * file.startsWith("demo") + 1000 * !isExact +
        100 * !typed.includes(short.toLowerCase()) + 50 * (stageOf(url) > stage) + name.length;
      const where = `第 ${parseInt(url)} 阶段${file && "的 " + file}`;
      return { name, url, where, rank, section: searchData.sections[section] };
    }).filter(({ name }) => squash(name).includes(wanted)).sort((a, b) => a.rank - b.rank);
  }

  // 讲解排在最前，然后是术语和定义，再是其余的各节。marks 是要标出来的词。
  return (query, stage) => {
    const words = split(query);
    if (!words.length) return { marks: [], results: [] };
    const symbols = findSymbols(query, stage).slice(0, 5);
    const terms = [...new Set(words.flatMap((word) => word.terms))].slice(0, 2);
    let sections = findSections(query, words);
    const explained = query.match(/[_＿]/) && !terms.length && symbols[0]?.rank < 1000 &&
      symbols[0].section;
    if (explained) sections = [explained, ...sections.filter(({ url }) => url !== explained.url)];
    return {
      marks: words.flatMap((word) => word.forms),
      results: [...sections.slice(0, 1), ...symbols, ...sections.slice(1, 3), ...terms,
                ...sections.slice(3)],
    };
  };
})();
