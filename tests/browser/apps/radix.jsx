import * as Accordion from "@radix-ui/react-accordion";
import * as Collapsible from "@radix-ui/react-collapsible";
import * as Dialog from "@radix-ui/react-dialog";
import * as Menu from "@radix-ui/react-dropdown-menu";
import * as Tabs from "@radix-ui/react-tabs";
import { useEffect, useState } from "react";
import { Intro, mount, sentence, usePages } from "./common.jsx";

const Questions = ({ names }) => (
  <Accordion.Root type="single" collapsible>
    {names.map((name) => (
      <Accordion.Item key={name} value={name}>
        <Accordion.Header>
          <Accordion.Trigger>What about the {name}?</Accordion.Trigger>
        </Accordion.Header>
        <Accordion.Content>
          <p>{sentence(`The ${name}`)}</p>
        </Accordion.Content>
      </Accordion.Item>
    ))}
  </Accordion.Root>
);

function Fetched() {
  const [text, setText] = useState("Loading…");
  useEffect(() => void fetch("/api/note").then((answer) => answer.text().then(setText)), []);
  return <p>{text}</p>;
}

const Help = () => (
  <main>
    <Intro title="Help" />
    <Questions names={["ramp", "radio"]} />
    <Tabs.Root defaultValue="Deck">
      <Tabs.List>
        {["Deck", "Lounge", "Notes"].map((name) => (
          <Tabs.Trigger key={name} value={name}>
            {name}
          </Tabs.Trigger>
        ))}
      </Tabs.List>
      <Tabs.Content value="Deck">
        <Questions names={["rail"]} />
      </Tabs.Content>
      <Tabs.Content value="Lounge">
        <Questions names={["lift", "kettle"]} />
      </Tabs.Content>
      <Tabs.Content value="Notes">
        <Fetched />
      </Tabs.Content>
    </Tabs.Root>
    <Collapsible.Root>
      <Collapsible.Trigger>Small print</Collapsible.Trigger>
      <Collapsible.Content>{sentence("The ticket")}</Collapsible.Content>
    </Collapsible.Root>
  </main>
);

// Each control that must be left alone reports a press with a request that any rule would let by.
const report = (name) => () => fetch(`/api/items?page=1&pressed=${name}`);

function Shop() {
  const { items, more, busy, next } = usePages();
  return (
    <>
      <header>
        <button aria-expanded="false" onClick={report("header")}>
          Departments
        </button>
      </header>
      <main>
        <Intro title="Shop" />
        <Menu.Root onOpenChange={report("menu")}>
          <Menu.Trigger>Sort</Menu.Trigger>
        </Menu.Root>
        <Dialog.Root onOpenChange={report("dialog")}>
          <Dialog.Trigger>Size guide</Dialog.Trigger>
        </Dialog.Root>
        <button aria-expanded="false" onClick={report("drawer")}>
          Add to basket
        </button>
        <div>
          {items.map((item) => (
            <article key={item}>
              <h2>{item}</h2>
              <p>{sentence(item)}</p>
              <button onClick={report("row")}>Het is van mij</button>
            </article>
          ))}
        </div>
        {more && (
          <button disabled={busy} onClick={next}>
            Näytä seuraavat
          </button>
        )}
        <button onClick={report("basket")}>Alles in den Warenkorb</button>
        <button onClick={report("like")}>Like</button>
        <button onClick={report("delete")}>Delete more</button>
        <form onSubmit={report("form")}>
          <button aria-expanded="false" onClick={report("form")}>
            Show more
          </button>
        </form>
      </main>
      <div className="notice">
        <button aria-expanded="false" onClick={report("banner")}>
          Purposes
        </button>
      </div>
    </>
  );
}

mount({ help: Help, shop: Shop });
