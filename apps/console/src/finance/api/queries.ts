import {
  MutationCache,
  QueryCache,
  QueryClient,
  useMutation,
  type UseMutationResult,
  useQuery,
  type UseQueryResult,
} from '@tanstack/react-query';
import { ApiError, type Params, send, urlOf } from './client.js';

export const SESSION_KEY = ['session'];

export const queryClient: QueryClient = new QueryClient({
  queryCache: new QueryCache({ onError: noticeSignOut }),
  mutationCache: new MutationCache({ onError: noticeSignOut }),
  defaultOptions: {
    // The server may be reachable when the browser thinks that it is offline, as on localhost.
    queries: { networkMode: 'always', retry: (tries, error) => tries < 1 && !isRefusal(error) },
    mutations: { networkMode: 'always' },
  },
});

/** Reads a route. `refreshMs` says, of the latest answer, when to read it again. */
export function useApi<Answer>(
  path: string,
  params: Params = {},
  refreshMs: (answer: Answer) => number | false = () => false,
): UseQueryResult<Answer> {
  const url = urlOf(path, params);
  return useQuery({
    queryKey: ['api', path, url],
    queryFn: () => send<Answer>(url),
    refetchInterval: ({ state }) => state.data !== undefined && refreshMs(state.data),
  });
}

/** A change. Whether or not it works, everything on the screen is then read again. */
export function useAction<Answer, Input = void>(
  act: (input: Input) => Promise<Answer>,
  onDone?: (answer: Answer) => void,
): UseMutationResult<Answer, Error, Input> {
  return useMutation({
    mutationFn: act,
    onSuccess: (answer) => onDone?.(answer),
    onSettled: () => queryClient.invalidateQueries({ queryKey: ['api'] }),
  });
}

export function forgetSession(): void {
  queryClient.setQueryData(SESSION_KEY, null);
  queryClient.removeQueries({ queryKey: ['api'] });
}

function noticeSignOut(error: Error): void {
  if (error instanceof ApiError && error.status === 401) forgetSession();
}

function isRefusal(error: Error): boolean {
  return error instanceof ApiError && error.status >= 400 && error.status < 500;
}
