// 查找：把查询切成词，给每一节、每个术语和每个名字打分。数据来自 book/search.py。
"use strict";

// 只留下文字和数字：大小写、全角半角、空白和标点都不算数。
const squash = (text) => text.normalize("NFKC").toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

// 认出这些词的正则表达式。西文只从词头认起，免得 io 配上 function。
function pattern(words) {
  const one = (word) => (/^[a-z]/.test(word) ? "(?<![a-z])" : "") +
    [...word].join("[^\\p{L}\\p{N}]{0,2}");
  return new RegExp(words.toSorted((a, b) => b.length - a.length).map(one).join("|"), "giu");
}

const find = (() => {
  const FILLER = new Set(`的 了 吗 呢 是 在 和 与 要 用 会 有 能 把 被 个 么 一下 什么 什么是 是什么
    为什么 为何 怎么 怎样 怎么样 怎么办 如何 是不是 多少 意思
    the a an of is in to why what how`.split(/\s+/));
  const segmenter = new Intl.Segmenter("zh", { granularity: "word" });
  const count = (text, wanted) => text.match(wanted)?.length ?? 0;
  const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
  const stageOf = (url) => url.split("/")[0];

  // “线程池的大小”就是“线程池大小”，workers 就是 worker。
  const stem = (text) => text.replace(/(?<=.)的(?=.)|(?<=...)s$/g, "");
  const termsNamed = (text) => searchData.terms.filter((term) =>
    (term.stems ??= [...term.names, ...term.aliases].map(squash).map(stem)).includes(stem(text)));

  // 术语表里的说法优先，取最长的；别名连同它的术语一起找。其余的交给浏览器分词。
  function split(query) {
    const pieces = query.normalize("NFKC").match(/\w+|\p{L}/gu) ?? [];
    const words = [];
    let rest = "";
    const flush = () => {
      const segments = [...segmenter.segment(rest)].map(({ segment }) => squash(segment));
      words.push(...segments.filter(Boolean).map((text) => ({ forms: [text], terms: [] })));
      rest = "";
    };
    while (pieces.length) {
      const prefix = (n) => squash(pieces.slice(0, n).join(""));
      let n = Math.min(pieces.length, 10);
      while (n && !termsNamed(prefix(n)).length) n--;
      if (n) {
        flush();
        const terms = termsNamed(prefix(n));
        const names = terms.flatMap((term) => term.names.map(squash));
        words.push({ forms: [prefix(n), ...(names.includes(prefix(n)) ? [] : names)], terms });
      } else {
        rest += pieces[0].replace(/\w+/, " $& ");
      }
      pieces.splice(0, n || 1);
    }
    flush();
    const telling = words.filter((word) => !FILLER.has(word.forms[0]));
    return telling.length ? telling : words;
  }

  // 一个词和一节有多大关系：术语表指着这一节的最大，其次是标题、粗体和出现的次数。
  function relevance(section, word, wanted, isAlone) {
    const times = count(section.text, wanted) + 0.3 * count(section.code + section.folded, wanted);
    const has = (text) => text.search(wanted) >= 0;
    const teaches = word.terms.some((term) => term.section === section.url);
    return teaches * (isAlone ? 9 : 1) + 2.5 * has(section.title) + has(section.bold) +
      0.5 * has(section.page) + (times && 0.7 + 1.5 * times / (times + 3));
  }

  // 越少见的词越重要。重要的词要出现大半；整句原样出现的再加分。
  function findSections(query, words) {
    const table = words.map((word) => {
      const wanted = pattern(word.forms);
      return searchData.sections
        .map((section) => relevance(section, word, wanted, words.length < 2));
    });
    const rarity = table.map((row) => Math.log(1 + row.length / (1 + row.filter(Boolean).length)));
    const phrase = pattern([squash(query)]);
    const score = (section, i) => {
      const share = sum(table.map((row, w) => (row[i] > 0) * rarity[w])) / sum(rarity);
      if (share < 0.65) return 0;
      const mean = sum(table.map((row, w) => row[i] * rarity[w])) / sum(rarity);
      const whole = 3 * (count(section.title, phrase) > 0) +
        2 * (count(section.text + section.code + section.folded, phrase) > 0);
      return section.weight * share ** 2 * (mean + whole * (words.length > 1));
    };
    return searchData.sections.map((section, i) => ({ ...section, score: score(section, i) }))
      .filter((section) => section.score).sort((a, b) => b.score - a.score).slice(0, 20);
  }

  // 一个名字在许多阶段里都有：取正在读的这个阶段的，没有就取引入它的那个阶段的。
  function findSymbols(query, stage) {
    const typed = query.normalize("NFKC").toLowerCase().replace(/\(.*/, "");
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
