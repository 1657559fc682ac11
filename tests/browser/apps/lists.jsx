import { useVirtualizer, useWindowVirtualizer } from "@tanstack/react-virtual";
import { useEffect, useRef, useState } from "react";
import { List } from "react-window";
import { Intro, mount, sentence, usePages } from "./common.jsx";

const ROWS = 120;
const row = (index) => (index % 40 === 7 ? "No sailing today." : sentence(`Item ${index + 1}`));

const Rows = ({ list }) => (
  <div style={{ height: list.getTotalSize(), position: "relative" }}>
    {list.getVirtualItems().map(({ index, key, start }) => (
      <p
        key={key}
        data-index={index}
        ref={list.measureElement}
        style={{ position: "absolute", margin: 0, height: 30 + (index % 3) * 20, top: start }}
      >
        {row(index)}
      </p>
    ))}
  </div>
);

// Its height comes from the stylesheet.
function Boxed() {
  const box = useRef();
  const list = useVirtualizer({
    count: ROWS,
    getScrollElement: () => box.current,
    estimateSize: () => 40,
  });
  return (
    <div ref={box} className="box">
      <Rows list={list} />
    </div>
  );
}

const Whole = () => <Rows list={useWindowVirtualizer({ count: ROWS, estimateSize: () => 40 })} />;

const Row = ({ index, style }) => <div style={style}>{row(index)}</div>;
const Windowed = () => (
  <List rowComponent={Row} rowCount={ROWS} rowHeight={35} rowProps={{}} style={{ height: 400 }} />
);

// It only scrolls, and so only loads, with its stylesheet.
function Feed() {
  const { items, more, busy, next } = usePages();
  const onScroll = ({ target }) => {
    const isNearEnd = target.scrollTop && target.scrollHeight - target.scrollTop < 500;
    if (isNearEnd && more && !busy) next();
  };
  return (
    <div className="box" onScroll={onScroll}>
      {items.map((item) => (
        <p key={item} className="tall">
          {sentence(item)}
        </p>
      ))}
    </div>
  );
}

function Lazy({ index }) {
  const [box, [isSeen, setSeen]] = [useRef(), useState(false)];
  useEffect(() => {
    const show = ([entry]) => entry.isIntersecting && setTimeout(() => setSeen(true), 100);
    const observer = new IntersectionObserver(show);
    observer.observe(box.current);
    return () => observer.disconnect();
  }, []);
  return (
    <p ref={box} style={{ height: 900 }}>
      {isSeen ? sentence(`Item ${index + 1}`) : "Loading…"}
    </p>
  );
}

const Lazies = () => Array.from({ length: 12 }, (_, index) => <Lazy key={index} index={index} />);

const page = (Part) => () => (
  <main>
    <Intro title="Sailings" />
    <Part />
  </main>
);
mount({
  boxed: page(Boxed),
  whole: page(Whole),
  windowed: page(Windowed),
  feed: page(Feed),
  lazy: page(Lazies),
});
