// The table of links: how strong each is, how sure, and which way it points.
import { useState } from "preact/hooks";
import { counted } from "../shared/format";
import type { LinkRow } from "./scene";

const MOST_ROWS = 300;
const whole = (share: number) => `${Math.round(100 * share)}%`;

export function LinksPane({ links, nodes }: { links: LinkRow[]; nodes: string[] }) {
  const [wanted, setNode] = useState("");
  const [chosen, choose] = useState<LinkRow>();
  const node = nodes.includes(wanted) ? wanted : "";
  const shown = links.filter(({ source, target }) => !node || [source, target].includes(node));
  return (
    <>
      <div class="bar">
        <select
          class="of"
          aria-label="Links of"
          value={node}
          onChange={(event) => setNode(event.currentTarget.value)}
        >
          <option value="">All variables</option>
          {nodes.map((name) => (
            <option key={name} value={name}>
              {name}
            </option>
          ))}
        </select>
        <span class="muted">
          {counted(shown.length, "link")}, in the network or in half of the resamples
          {shown.length > MOST_ROWS && `. The first ${MOST_ROWS} show; choose a variable for more`}
        </span>
        <span class="spacer" />
        <code>fit.links()</code>
      </div>
      <div class="scroll sheet">
        <table class="links">
          <thead>
            <tr>
              <th>Link</th>
              <th title="From 0 to 1, like a partial correlation">Size</th>
              <th title="Whether the later states of the two go together">Sign</th>
              <th title="The share of resamples that have the link">Found in</th>
              <th title="The share of those that point it this way">Left to right in</th>
              <th>Remark</th>
            </tr>
          </thead>
          <tbody>
            {shown.slice(0, MOST_ROWS).map((link, k) => (
              <tr key={k} title={link.words}>
                <td>
                  <button type="button" aria-pressed={link === chosen} onClick={() => choose(link)}>
                    {link.source} {link.decided ? "→" : "–"} {link.target}
                  </button>
                </td>
                <td>
                  <span class="size">
                    {link.size.toFixed(2)}
                    <span class="meter" style={`--share:${100 * link.size}%`} />
                  </span>
                </td>
                <td>{["−", "", "+"][link.sign + 1]}</td>
                <td>{!link.forced && whole(link.presence)}</td>
                <td>{!link.rule && link.presence > 0 && whole(link.direction)}</td>
                <td class="muted">{link.remark}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <p class="legend" aria-live="polite">
        {chosen && links.includes(chosen)
          ? chosen.words
          : "An arrow is a decided direction. Click a link to have it in words."}
      </p>
    </>
  );
}
