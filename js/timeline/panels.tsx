// Beside the graph: what changed, a class's profile, or a variable's trend.

import { percent } from "../shared/format";
import { arcName } from "../shared/graph/marks";
import { useTrait } from "../shared/model";
import { Answer, type DetailProps, Heading, Meter, shown } from "./parts";
import { type Group, isLagged, type Scene, type Slice, type Trend } from "./scene";

const MOST_SHIFTS = 5;
const CHANCE_NOTE = "Changes are in points. One in brackets is within sampling error.";

type Span = [from: number, to: number];

/** A share through time, from zero up, with a dot at the present slice. */
function Spark({ shares, time, top }: { shares: (number | null)[]; time: number; top: number }) {
  const x = (t: number) => 4 + (52 * t) / (shares.length - 1);
  const y = (share: number) => 23 - (20 * share) / (top || 1);
  const path = shares.map((share, t) =>
    share === null ? "" : `${shares[t - 1] == null ? "M" : "L"}${x(t)} ${y(share)}h0`,
  );
  const now = shares[time];
  return (
    <svg class="spark" viewBox="0 0 60 26" aria-hidden="true">
      <path class="floor" d="M4 23H56" />
      <path d={path.join("")} />
      {now != null && <circle cx={x(time)} cy={y(now)} r={2.6} />}
    </svg>
  );
}

const peak = (shares: (number | null)[]) => Math.max(...shares.map((share) => share ?? 0));

/** How far one state's share moved, and whether that is more than two standard errors. */
function moved({ shares, answers }: Trend, state: number, [from, to]: Span) {
  const [before, after] = [shares[state]?.[from], shares[state]?.[to]];
  if (before == null || after == null) return undefined;
  const variance = (share: number, t: number) => (share * (1 - share)) / (answers?.[t] ?? Infinity);
  const error = Math.sqrt(variance(before, from) + variance(after, to));
  return { by: after - before, clear: Math.abs(after - before) > 2 * error };
}

function Change({ change }: { change: ReturnType<typeof moved> }) {
  if (!change) return <span class="change muted">–</span>;
  const points = Math.round(100 * change.by);
  const text = `${points > 0 ? "+" : points < 0 ? "−" : ""}${Math.abs(points)}`;
  return (
    <span class={change.clear ? "change" : "change muted"}>
      {change.clear ? text : `(${text})`}
    </span>
  );
}

/** The two slices that are compared, the earlier first, and the control that picks the other. */
function useSpan(scene: Scene, time: number) {
  const [since, setSince] = useTrait<number | null>("since");
  const other = since != null && since !== time ? since : time ? time - 1 : 1;
  const span: Span = [Math.min(time, other), Math.max(time, other)];
  const picker = (
    <h4 class="span">
      Share in {scene.slices[time]?.time}, and change {other < time ? "since" : "by"}
      <select
        aria-label="Slice to compare with"
        value={other}
        onChange={(event) => setSince(Number(event.currentTarget.value))}
      >
        {scene.slices.map((slice, t) => (
          <option key={t} value={t} disabled={t === time}>
            {slice.time}
          </option>
        ))}
      </select>
    </h4>
  );
  return [span, picker] as const;
}

interface OverviewProps {
  scene: Scene;
  time: number;
  onSelect(variable: string): void;
}

export function Overview({ scene, time, onSelect }: OverviewProps) {
  const [before, slice] = [scene.slices[time - 1], scene.slices[time] as Slice];
  const [span, picker] = useSpan(scene, time);
  const marked = slice.arcs.filter((arc) => arc.badge);
  const shifts = scene.trends
    .map((trend) => {
      // A state that fades is mirrored by one that grows, which is usually the news.
      const news = trend.shares
        .map((_, k) => moved(trend, k, span)?.by ?? 0)
        .map((by) => Math.max(by, -by / 2));
      return { trend, state: news.indexOf(Math.max(...news)), size: Math.max(...news) };
    })
    .sort((a, b) => b.size - a.size);
  return (
    <>
      {picker}
      {shifts.slice(0, MOST_SHIFTS).map(({ trend, state }) => {
        const [{ name }, own] = [trend, trend.shares[state] ?? []];
        return (
          <button key={name} type="button" class="line wide" onClick={() => onSelect(name)}>
            <Answer variable={name} state={trend.states[state]} />
            <Spark shares={own} time={time} top={peak(own)} />
            <span>{shown(own[time])}</span>
            <Change change={moved(trend, state, span)} />
          </button>
        );
      })}
      <p class="muted small">{CHANCE_NOTE}</p>
      {before && (
        <h4>
          Arcs {scene.panel ? "from" : "since"} {before.time}
        </h4>
      )}
      <ul class="changes">
        {marked.map((arc) => (
          <li key={`${arc.source}\n${arc.target}`}>
            <b style={`background:var(--${arc.tone})`} aria-hidden="true">
              {arc.badge}
            </b>
            <span>
              {arcName(arc)} <span class="muted">{!isLagged(arc) && arc.note}</span>
            </span>
          </li>
        ))}
      </ul>
      {before && !marked.length && !scene.panel && <p>None appears or vanishes.</p>}
      {slice.lasting?.[0] !== undefined && (
        <p>
          ↻ {scene.panel ? "On their own last values" : "Fixed"}: {slice.lasting.join(", ")}
        </p>
      )}
      {slice.absent.length > 0 && (
        <>
          <h4>Not asked in {slice.time}</h4>
          <p>{slice.absent.join(", ")}</p>
        </>
      )}
    </>
  );
}

export function ClassProfile({ scene, time, group, onClose }: DetailProps & { group: Group }) {
  const slice = scene.slices[time] as Slice;
  const next = scene.forecasts && scene.slices[time + 1];
  const profile = slice.classes.find(({ number }) => group.classes.includes(number));
  return (
    <>
      <Heading onClose={onClose}>
        {scene.noun ?? "Class"} {group.label} in slice {slice.time}
      </Heading>
      <p class="muted">
        {profile
          ? `${percent(profile.size)} of rows. Its most telling answers, with a tick at everyone's share${next ? `, and their forecast for ${next.time}` : ""}:`
          : "This slice has no such class."}
      </p>
      <ul>
        {profile?.traits.map(([variable, state, share, overall, forecast]) => (
          <li key={variable} class={next ? "line wide" : "line"}>
            <Answer {...{ variable, state }} />
            <Meter {...{ share, overall }} />
            <span>{shown(share)}</span>
            {next && <span class="change">→ {shown(forecast)}</span>}
          </li>
        ))}
      </ul>
    </>
  );
}

export function Shares({ scene, time, trend, onClose }: DetailProps & { trend: Trend }) {
  const slice = scene.slices[time] as Slice;
  const [span, picker] = useSpan(scene, time);
  const wording = scene.layout.boxes.find(({ name }) => name === trend.name)?.wording;
  const top = Math.max(...trend.shares.map(peak));
  return (
    <>
      <Heading onClose={onClose}>{trend.name}</Heading>
      {wording && <p>{wording}</p>}
      <p class="muted">
        {slice.absent.includes(trend.name)
          ? `Not asked in ${slice.time}.`
          : `Among those asked, from ${scene.slices[0]?.time} to ${scene.slices.at(-1)?.time}.`}
      </p>
      {picker}
      <ul>
        {trend.shares.map((shares, k) => (
          <li key={k} class="line wide">
            <span class="answer" title={trend.states[k]}>
              <span>{trend.states[k]}</span>
            </span>
            <Spark {...{ shares, time, top }} />
            <span>{shown(shares[time])}</span>
            <Change change={moved(trend, k, span)} />
          </li>
        ))}
      </ul>
      {trend.hidden > 0 && <p class="muted">And {trend.hidden} more that move less.</p>}
      <p class="muted small">{CHANCE_NOTE}</p>
    </>
  );
}
