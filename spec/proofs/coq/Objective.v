(** The objective reduces to an even part and a linear one, and so is convex. *)
From SU Require Export Losses.

Definition weighted (rows : list row) := forall r, In r rows -> 0 <= fst r.
Definition between (t : R) (w u : vector) : vector := fun j => t * w j + (1 - t) * u j.
Definition minimises (g : vector -> R) w := forall u, g w <= g u.

Lemma sum_sharing share group (g : vector -> R) :
  sum (sharing share group) (fun r => fst r * g (snd r)) = share * mean group g.
Proof.
  unfold sharing, mean; rewrite sum_map, (sum_scale (share / INR (length group)) g) by easy. lra.
Qed.

Lemma dot_mean dim group w : dot dim (fun j => mean group (fun phi => phi j)) w = mean group (dot dim w).
Proof.
  unfold mean, Rdiv; rewrite Rmult_comm, <- (sum_scale _ _ _ _ (fun _ => eq_refl)).
  rewrite <- (dot_sum dim group _ (fun phi => phi)).
  apply sum_ext; intros j _; now rewrite (sum_scale _ _ _ _ (fun _ => eq_refl)), (Rmult_comm (/ _)).
Qed.

Lemma mix_range pi s d u : Rabs (mix pi s d u) <= 1.
Proof.
  unfold mix; destruct (Nat.eqb_spec d 0), (Nat.eqb_spec s 0), (Nat.eqb_spec u 0); try (by_cases; lra).
  assert (Inverse : forall n, n <> O -> 0 < / INR n) by (intros; apply Rinv_0_lt_compat, lt_0_INR; lia).
  assert (Square : forall x n, n <> O -> 0 <= x * x / INR n) by (intros x ? ?%Inverse; nra).
  set (A := pi_S pi * _ / _); set (B := pi_D pi * _ / _); set (C := 1 / _); cbv zeta.
  assert (0 <= A /\ 0 <= B /\ 0 < C) as (? & ? & ?) by (unfold A, B, C, Rdiv at 3; rewrite Rmult_1_l; auto).
  assert (c : (B - A) / (A + B + C) * (A + B + C) = B - A) by (field; lra).
  by_cases; nra.
Qed.

(** Clause 5.2: the rows' weights are not negative, though the risk's coefficients may be. *)
Theorem rows_are_weighted pi s d u : 0 < pi < 1 -> weighted (rows_of pi s d u).
Proof.
  intros Prior r; unfold rows_of; pose proof (mix_range pi (length s) (length d) (length u)).
  assert (Each : forall share group, 0 <= share -> In r (sharing share group) -> 0 <= fst r).
  { intros share group ? (phi & <- & I)%in_map_iff; apply Rle_mult_inv_pos, lt_0_INR; [easy |].
    destruct group; [easy | simpl; lia]. }
  rewrite !in_app_iff; intros [I | [I | I]]; revert I; apply Each; [apply Rabs_pos | ..];
    apply Rmult_le_pos; unfold pi_D, pi_S; nra.
Qed.

(** Clause 5.2, for SU, DU, SD and SDU alike. *)
Theorem reduction dim l e pi s d u lambda w : splits l e -> pi <> 1 / 2 ->
  objective dim l pi s d u lambda w = J dim e (rows_of pi s d u) (label_mean pi s d u) lambda w.
Proof.
  intros Splits Uneven; unfold objective, J, R_SDU, R_mixed, rows_of, label_mean; f_equal.
  set (c := mix _ _ _ _); set (f := dot dim w); cbv zeta.
  rewrite !sum_app, !(sum_sharing _ _ (fun phi => e (f phi))).
  set (mu group j := mean group (fun phi : vector => phi j)).
  rewrite (dot_linear 1 (fun j => (1 + c) * pi_S pi / m pi * mu s j + (c - 1) * pi_D pi / m pi * mu d j)
                      (- c / m pi) (mu u)), (dot_linear _ (mu s) _ (mu d) _ _ _ (fun _ => eq_refl))
    by (intros; unfold mu; lra).
  unfold mu; rewrite !dot_mean; fold f; unfold R_SU, R_DU, R_SD; set (even x := e (f x)).
  rewrite (mean_scale (-1) f s (fun x => l (f x) - _)), (mean_scale 1 f d (fun x => l (- f x) - _)),
    !(mean_linear 1 even (-1 / 2 / m pi) f _ (fun x => L l pi (f x))),
    !(mean_linear 1 even (1 / 2 / m pi) f _ (fun x => L l pi (- f x)));
    try (intros x; unfold L, even, m; destruct (Splits (f x)) as [Right Even];
         rewrite ?Ropp_involutive, Right, (proj1 (Splits (- f x))), Even; field; lra).
  unfold m, vector; by_cases; try lra; field; lra.
Qed.

Lemma J_strongly_convex dim e rows v lambda w u t : convex e -> weighted rows -> 0 <= t <= 1 ->
  J dim e rows v lambda (between t w u)
  <= t * J dim e rows v lambda w + (1 - t) * J dim e rows v lambda u
     - lambda / 2 * (t * (1 - t) * dot dim (fun j => w j - u j) (fun j => w j - u j)).
Proof.
  intros Convex Weighted T; unfold J.
  assert (Linear : forall x, dot dim (between t w u) x = t * dot dim w x + (1 - t) * dot dim u x)
    by (intros; now apply dot_linear).
  assert (Norm : dot dim (between t w u) (between t w u) = t * dot dim w w + (1 - t) * dot dim u u
                 - t * (1 - t) * dot dim (fun j => w j - u j) (fun j => w j - u j))
    by (unfold dot, between; induction (seq 0 dim) as [| j ? IH]; simpl; rewrite ?IH; ring).
  rewrite Norm, !(dot_comm _ v), Linear.
  set (cost (w : vector) (r : row) := fst r * e (dot dim w (snd r))).
  enough (sum rows (cost (between t w u)) <= t * sum rows (cost w) + (1 - t) * sum rows (cost u))
    by (unfold cost, row in *; lra).
  rewrite <- (sum_linear _ _ _ _ _ _ (fun _ => eq_refl)); apply sum_le; intros r I%Weighted.
  unfold cost; rewrite Linear; specialize (Convex (dot dim w (snd r)) (dot dim u (snd r)) t T); nra.
Qed.

Section Convexity.
  Context (dim : nat) (l : R -> R) (pi : R) (s d u : list vector) (lambda : R).
  Context (Trainable : trainable l) (Prior : 0 < pi < 1) (Uneven : pi <> 1 / 2) (Lambda : 0 < lambda).
  Let g := objective dim l pi s d u lambda.

  Lemma strongly_convex w w' t : 0 <= t <= 1 ->
    g (between t w w') <= t * g w + (1 - t) * g w'
      - lambda / 2 * (t * (1 - t) * dot dim (fun j => w j - w' j) (fun j => w j - w' j)).
  Proof.
    apply trainable_iff_even_part in Trainable as (e & Splits & Convex).
    unfold g; rewrite !(reduction _ _ e) by easy; apply J_strongly_convex; auto using rows_are_weighted.
  Qed.

  (** Clauses 2.2, 5.1. *)
  Theorem objective_is_convex w w' t : 0 <= t <= 1 -> g (between t w w') <= t * g w + (1 - t) * g w'.
  Proof.
    intros T; pose proof (strongly_convex w w' t T) as H; set (norm := dot _ _ _) in H.
    assert (0 <= t * (1 - t) * norm) by (apply Rmult_le_pos; [nra | apply sum_nonneg; intros; apply Rle_0_sqr]).
    nra.
  Qed.

  (** Clause 5.1. *)
  Theorem minimiser_is_unique w w' j : minimises g w -> minimises g w' -> (j < dim)%nat -> w j = w' j.
  Proof.
    intros W W' Entry%(entry_le_dot dim (fun j => w j - w' j)).
    pose proof (strongly_convex w w' (1 / 2) ltac:(lra)) as H; set (norm := dot _ _ _) in H, Entry.
    specialize (W (between (1 / 2) w w')); specialize (W' (between (1 / 2) w w')).
    assert (norm <= 0) by nra. apply Rminus_diag_uniq, Rsqr_0_uniq, Rle_antisym; [unfold Rsqr; lra | apply Rle_0_sqr].
  Qed.
End Convexity.
