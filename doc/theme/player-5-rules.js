// 挑战的规则。这里不模拟任何东西，只是在录好的图上走：一个局面（node）有几种走法（moves），
// 每种通向下一个局面。图的格式见 doc/book/player/graph.py。
// 走过的路是一串帧：局面的画面，加上 node、走到这里的 move，以及已经用掉的抢占次数 spent。
"use strict";
const PlayerRules = (() => {
  // doc/book/player/game.py 里 pack 的逆运算。
  function unpack(parts) {
    const values = [];
    for (const part of parts) {
      if (Array.isArray(part)) values.push(part.map((i) => values[i]));
      else if (part instanceof Object)
        values.push(Object.fromEntries(Object.entries(part).map(([key, i]) => [key, values[i]])));
      else values.push(part);
    }
    return values.at(-1);
  }

  const opening = ({ root, prologue }) =>
    ({ ...root.picture, node: root, spent: 0, caption: prologue });

  const after = ({ spent }, move) => ({
    ...move.to.picture, node: move.to, move, spent: spent + move.cost,
    thread: move.thread, caption: move.caption,
  });

  const allowed = ({ node, spent }, budget) =>
    node.moves.filter((move) => spent + move.cost <= budget);

  // 照着一串线程的编号走，走不通就停下。
  function follow(program, picks, budget) {
    const frames = [opening(program)];
    for (const pick of picks) {
      const move = allowed(frames.at(-1), budget).find((each) => String(each.pick) === pick);
      if (!move) break;
      frames.push(after(frames.at(-1), move));
    }
    return frames;
  }

  // 从这一帧起最短的过关走法；已经过不了关就是 null。
  function solve(start, budget) {
    const reached = Array.from({ length: budget + 1 }, () => new Set());
    const paths = [[start, []]];
    for (const [frame, moves] of paths) {
      if (frame.node.failure) return moves;
      for (const move of allowed(frame, budget)) {
        const next = after(frame, move);
        if (!reached[next.spent].has(next.node)) paths.push([next, [...moves, move]]);
        reached[next.spent].add(next.node);
      }
    }
    return null;
  }

  function nodesOf({ root }) {
    const nodes = new Set([root]);
    for (const node of nodes) node.moves.forEach((move) => nodes.add(move.to ?? node));
    return [...nodes];
  }

  // 一个线程连着走的几步是一段。
  function turnsOf(moves) {
    const turns = [];
    for (const move of moves) {
      if (move.thread !== turns.at(-1)?.thread) {
        if (move.cost) turns.at(-1).isPreempted = true;
        turns.push({ thread: move.thread, moves: [] });
      }
      turns.at(-1).moves.push(move);
    }
    return turns;
  }

  // 在另一份代码上重走 moves。两份代码的步骤并不一一对应，所以“同样的走法”是：线程的先后相同；
  // 每一段，那个线程都走到两边共有的最后一件事为止；原来一直走到走不动的，这次也一样。
  // 返回走出的各帧，以及半路上走不动了的线程 stuck。
  function retrace(moves, program, budget) {
    const known = new Set(nodesOf(program).flatMap((node) => node.moves.map((move) => move.deed)));
    const count = (list, deed) => list.filter((move) => move?.deed === deed).length;
    const wakes = moves.filter((move) => move.pick !== move.thread).map((move) => move.pick);
    const frames = [opening(program)];

    function step(thread, preemptions) {
      const own = allowed(frames.at(-1), preemptions).filter((move) => move.thread === thread);
      const move = frames.at(-1).node.question === "wake"
        ? own.find((each) => each.pick === wakes[0]) ?? own[0] : own[0];
      if (move && move.pick !== thread) wakes.shift();
      return move && frames.push(after(frames.at(-1), move));
    }

    const wanted = [];
    for (const { thread, moves: turn, isPreempted } of turnsOf(moves)) {
      wanted.push(...turn);
      const goal = turn.findLast((move) => known.has(move.deed))?.deed;
      const isBehind = () =>
        goal && count(frames.map((frame) => frame.move), goal) < count(wanted, goal);
      while (isBehind() && step(thread, budget));
      while (!isPreempted && step(thread, frames.at(-1).spent));
      const hasEnded = frames.at(-1).threads[thread].state === "absent";
      if (isBehind() && !hasEnded) return { frames, stuck: thread };
    }
    return { frames };
  }

  return { unpack, after, allowed, follow, solve, nodesOf, retrace };
})();
