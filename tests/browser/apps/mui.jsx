import Accordion from "@mui/material/Accordion";
import AccordionDetails from "@mui/material/AccordionDetails";
import AccordionSummary from "@mui/material/AccordionSummary";
import Button from "@mui/material/Button";
import List from "@mui/material/List";
import ListItem from "@mui/material/ListItem";
import Tab from "@mui/material/Tab";
import Tabs from "@mui/material/Tabs";
import { useState } from "react";
import { Intro, mount, sentence, usePages } from "./common.jsx";

function Stock() {
  const { items, more, busy, next } = usePages();
  return (
    <>
      <List>
        {items.map((item) => (
          <ListItem key={item}>{sentence(item)}</ListItem>
        ))}
      </List>
      <p>{items.length} shown</p>
      {more && (
        <Button loading={busy} onClick={next}>
          Load more
        </Button>
      )}
    </>
  );
}

// Nothing here names its panel, and the panels have no role.
function Guide() {
  const [open, setOpen] = useState("ramp");
  const [tab, setTab] = useState(0);
  return (
    <div>
      <Intro title="Guide" />
      {["ramp", "radio", "rail"].map((name) => (
        <Accordion
          key={name}
          expanded={open === name}
          onChange={() => setOpen(name)}
          slotProps={{ transition: { unmountOnExit: name !== "rail" } }}
        >
          <AccordionSummary>About the {name}</AccordionSummary>
          <AccordionDetails>{sentence(`The ${name}`)}</AccordionDetails>
        </Accordion>
      ))}
      <div>
        <Tabs value={tab} onChange={(_, chosen) => setTab(chosen)}>
          <Tab label="Deck" />
          <Tab label="Lounge" />
          <Tab label="Stock" />
        </Tabs>
        {tab < 2 ? (
          <p>{sentence(["The hatch", "The lift"][tab])}</p>
        ) : (
          <div>
            <Stock />
          </div>
        )}
        <p>{sentence("The gangway")}</p>
      </div>
    </div>
  );
}

mount({ guide: Guide });
