import { useEffect, useState } from "preact/hooks";
import { faultOf } from "../api/client";
import type { Fault } from "../api/types";

interface Loaded<T> {
  /** The last answer, which stays while the next is awaited. */
  value?: T;
  fault?: Fault;
  loading: boolean;
}

/** Loads again whenever `inputs` change, and ignores answers that come too late. Null waits. */
export function useLoaded<T>(load: (() => Promise<T>) | null, inputs: unknown[]): Loaded<T> {
  const [state, setState] = useState<{ value?: T; fault?: Fault; inputs?: unknown[] }>({});
  useEffect(() => {
    let isLatest = true;
    load?.().then(
      (value) => isLatest && setState({ value, inputs }),
      (error) => isLatest && setState({ fault: faultOf(error), inputs }),
    );
    return () => {
      isLatest = false;
    };
  }, [load === null, ...inputs]);
  return { ...state, loading: !state.inputs?.every((input, at) => input === inputs[at]) };
}
