import { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";

export const sentence = (name) => `${name} is checked by the crew before any vehicle comes aboard.`;

export const Intro = ({ title }) => (
  <>
    <h1>{title}</h1>
    <p>
      The harbour office keeps this page for passengers and drivers. In a strong wind the master may
      hold the boat for an hour, and the office then calls each driver who has booked. Bicycles
      travel free, but must be tied to the rail.
    </p>
  </>
);

// A list that the server gives in parts.
export function usePages() {
  const [state, setState] = useState({ items: [], page: 0, more: true, busy: true });
  const next = async () => {
    setState((old) => ({ ...old, busy: true }));
    const { items, more } = await (await fetch(`/api/items?page=${state.page + 1}`)).json();
    setState((old) => ({ items: [...old.items, ...items], page: old.page + 1, more, busy: false }));
  };
  useEffect(() => void next(), []);
  return { ...state, next };
}

export function mount(pages) {
  const Page = pages[location.pathname.split("/")[1]];
  createRoot(document.getElementById("root")).render(<Page />);
}
